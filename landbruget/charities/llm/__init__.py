"""Language models: the client, and the judges that say whether facts support a sentence."""
