"""Which member plays which opening best, and what choosing so gains."""
