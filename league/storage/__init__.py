"""League files, checkpoints and run folders, on a disk or in S3."""
