# Any other scheduler, through snakemake-executor-plugin-cluster-generic. The command is for PBS: adapt it.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o logs -N subband-{rule}
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(( {resources.runtime} * 60 ))
# Notices a job that the scheduler kills. It knows PBS and Slurm, and the workflow sets the variable.
cluster-generic-status-cmd: '"$SUBBAND_PYTHON" -m subband.workflow.job_status'
cluster-generic-cancel-cmd: qdel
jobs: 100
local-cores: 2
retries: 2 # each asks for more memory and time
latency-wait: 60
