import pytest

from poda_hf.errors import PodaError

CLEAN = 'Sentence #,Word,Tag\n1,Renée,B-PER\n1,",",O\n1,NA,B-ORG\n2,007,O\n2,"""",O\n2,Málaga,B-LOC\n'
SEMICOLONS = (
    "Sentence #;Word;Tag\nSentence: 1;Renée;B-PER\n;,;O\n;NA;B-ORG\n"
    'Sentence: 2;007;O\n;"""";O\n;Málaga;B-LOC\n'
)
TABS = 'token\tner\nRenée\tB-PER\n,\tO\nNA\tB-ORG\n\t\n007\tO\n"\tO\nMálaga\tB-LOC\n'


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
        "sep=;\n" + SEMICOLONS,
        TABS.encode("utf-16"),
        TABS.replace('"', '""""'),
        "Our labels,,\n,,\n" + CLEAN.replace("1,NA", ",,\n1,NA") + ",,\n",
        CLEAN.replace("Word,Tag", " WORD , tag"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1,NA", "\N{FULLWIDTH DIGIT ONE},NA"),
        CLEAN.replace("1,NA", "n/a,NA"),
        SEMICOLONS.replace("\n;", "\nNA;"),
        SEMICOLONS.replace("\n;", "\nNaN;").partition("\n")[2],
        CLEAN.replace("2,007", "Sentence #,Word,Tag\n2,007"),
        CLEAN.replace("Sentence #,Word,Tag", "Satz,Wort,Etikett"),
        CLEAN.replace("Sentence #,Word,Tag\n", ""),
        CLEAN.replace(",O\n", ",\n"),
        CLEAN.replace("B-", "").replace(",O\n", ",OTHER\n"),
    ],
)
def test_one_token_a_row(read, mentions, content, name):
    records = read(content, name)
    assert [record["tokens"] for record in records] == [["Renée", ",", "NA"], ["007", '"', "Málaga"]]
    assert mentions(records) == [[("Renée", "PER"), ("NA", "ORG")], [("Málaga", "LOC")]]


@pytest.mark.parametrize("slip", ["11", "see note"])
def test_one_odd_number_amid_a_sentence_is_refused(read, slip):
    with pytest.raises(PodaError, match=f"3: this row is of sentence '{slip}', but .* of '1'"):
        read(CLEAN.replace('1,",",O', f'{slip},",",O'), "data.csv")


def test_a_first_row_that_lost_its_number_is_refused(read):
    with pytest.raises(PodaError, match="2: the first row has no sentence number"):
        read(CLEAN.replace("1,Renée", "NaN,Renée"), "data.csv")


def test_numbers_may_start_again_beside_a_sentence_of_one_word(read):
    records = read("sentence,word,tag\n1,Ida,B-PER\n1,left,O\n2,Why,O\n1,Tom,B-PER\n1,came,O\n", "data.csv")
    assert [record["text"] for record in records] == ["Ida left", "Why", "Tom came"]


def test_parts_of_speech_under_tag_are_not_entities(read, mentions):
    assert mentions(read("word,ner,tag\nIda,B-PER,NNP\nleft,O,VBD\n")) == [[("Ida", "PER")]]


def test_lists_that_pandas_wrote(read, mentions):
    content = ",tokens,ner_tags\n0,\"['Ida', 'left']\",\"['B-PER', 'O']\"\n"
    assert mentions(read(content, "data.csv")) == [[("Ida", "PER")]]


def test_a_table_to_predict_on_must_name_its_text(read):
    with pytest.raises(PodaError, match="no column named 'text'"):
        read("id,body\n1,Ida left\n", "data.csv", labelled=False)


def test_texts_to_predict_on_keep_their_other_columns(read):
    records = read('id,Text\n007,"Ida left,\nthen NA"\n008,\n', "data.csv", labelled=False)
    assert records == [{"text": "Ida left,\nthen NA", "id": "007"}, {"text": "", "id": "008"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "2,,,O\n", "line 8: found 4 cells for 3 columns"),
        (CLEAN + '2,",O\n2,won,O\n', "line 8: a quotation mark"),
        (CLEAN + '2,",O\n2,",O\n', "line 8: a cell runs over several lines"),
        (CLEAN + "2,won,\n", "line 8: this token has no tag"),
        ("Sentence #,POS,Tag\n1,NNP,B-PER\n1,VBD,O\n", "no column holds the tokens"),
        ("Sentence #,Word,Tag\n1,,B-PER\n1,,O\n", "no column holds the tokens"),
        ("word,tag\nIda,NNP\nleft,VBD\n", "line 2: 'NNP' is not a tag"),
        ("word,tag\nIda,\nleft,\n", "no column holds tags"),
        ("text,label\nA fine film,positive\n", "line 2: 'label' should list entities"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(PodaError, match=f"data.csv.*{message}"):
        read(content, "data.csv")
