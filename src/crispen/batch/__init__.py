"""Jobs on files and folders: find the inputs, plan their results, run what is missing."""
