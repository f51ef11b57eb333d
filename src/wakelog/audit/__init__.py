"""The audit trail and its proofs."""
