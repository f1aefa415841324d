"""What the Snakefile and the scripts share: keys, job sizes, inputs and failures."""
