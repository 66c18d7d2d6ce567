# accelerate launch --config_file trainers/accelerate/multi_gpu.yaml --num_processes N train.py ...
# Without a GPU, this starts N processes on the CPU; `accelerate launch --cpu` would start one.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
main_process_port: 0
mixed_precision: "no" # The trainer chooses bf16 where the hardware has it.
use_cpu: false
