# accelerate launch --config_file trainers/accelerate/single.yaml train.py ...
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
mixed_precision: "no" # The trainer chooses bf16 where the hardware has it.
use_cpu: false
