import os

# Torch's threads spin while they wait for one another, so one other busy process slows a model many
# times over. OpenMP reads this once, when torch is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
