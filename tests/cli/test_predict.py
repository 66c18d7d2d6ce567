import json

from tests.tiny import RECORDS, spans, write_records


def test_fields_pass_through_and_labels_are_ignored(poda, trained, tmp_path):
    rows = [{"id": 7, "text": RECORDS[0]["text"], "entities": [{"start": 4, "end": 8, "label": "X"}]}]
    done = poda("predict", trained("poda"), write_records(tmp_path / "in.jsonl", rows))
    found = json.loads(done.out)
    assert (found["id"], spans(found["entities"])) == (7, spans(RECORDS[0]["entities"]))


def test_a_failure_leaves_no_half_written_output(poda, trained, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Ida"}\n' * 3 + "{broken\n")
    done = poda("predict", trained("tagger"), tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl")
    assert done.code == 1 and "line 4" in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_predictions_never_replace_the_labels_that_they_were_made_from(poda, tmp_path):
    labelled = write_records(tmp_path / "gold.jsonl", RECORDS)
    before = labelled.read_bytes()
    (link := tmp_path / "link.jsonl").symlink_to(labelled)
    done = poda("predict", "any-model", labelled, "--output", link)
    assert done.code == 1 and "would overwrite" in done.err and labelled.read_bytes() == before


def test_evaluate(poda, trained, tmp_path):
    done = poda("evaluate", trained("committee"), write_records(tmp_path / "in.jsonl", RECORDS), "--json")
    assert json.loads(done.out)["f1"] == 1


def test_a_real_backbone_learns_from_the_sample(poda, tmp_path):
    from poda_hf.cli.quickstart import SAMPLE

    settings = ["--model_name_or_path", "google-t5/t5-small", "--max_steps", "50", "--learning_rate", "3e-3"]
    done = poda("quickstart", "--output_dir", tmp_path, *settings)
    assert done.code == 0 and " PER]" in done.out and "micro" in done.out
    assert json.loads(poda("evaluate", tmp_path, SAMPLE / "test.jsonl", "--json").out)["f1"] > 0.4
