"""One module a command: `login_link.py` is `wakelog login-link`, and `import_.py` is `wakelog import`.

Each defines `app = typer.Typer()`. With one `@app.command()` that is the command; with several, a group.
An option that names no variable gets one from its name: `--dry-run` reads `WAKELOG_DRY_RUN`.
"""
