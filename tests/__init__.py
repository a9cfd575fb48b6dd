"""The tests mirror `gsmboard/`.

`promises/` pins every documented name, stored format and run id, so never take those away. `fixtures/` holds old stores
that every release must open, so never regenerate them.

Browser tests use servers installed from a wheel. Tests that need Chromium, or `pdflatex` with `booktabs`, skip without
them, except in CI. Tests on other people's data skip where it is absent. As root, this also runs the Dockerfile's
commands as user 1000:

    GSMBOARD_FRESH_ENVIRONMENT=1 make test ARGS=tests/browser/test_space.py
"""
