"""Run by `test_two_ranks` under `accelerate launch`. One launch does it all, as starting two ranks is slow."""

import json
import os
import sys
from pathlib import Path

from poda_hf import PodaTrainer, PodaTrainingArguments
from poda_hf.cli import main

if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    trainer = PodaTrainer(
        job["model"], PodaTrainingArguments(**job["arguments"]), train_dataset=job["records"]
    )
    result = {"ranks": trainer.args.world_size, "predictions": trainer.predict(job["records"]).predictions}
    Path(job["folder"], f"rank{os.environ['RANK']}.json").write_text(json.dumps(result))
    for command in job["commands"]:
        main(command)
