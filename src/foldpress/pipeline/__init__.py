"""The plan of a study, its graph of jobs, and what runs each stage."""
