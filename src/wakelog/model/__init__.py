"""The wire types and the rules that client and server share."""
