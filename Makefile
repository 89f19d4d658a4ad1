PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint bench servers

demo: $(INSTALLED)
	$(BIN)/webcomm demo

test: $(INSTALLED)-dev
	$(BIN)/pytest -n auto

lint: $(INSTALLED)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)-bench
	$(BIN)/python -m benchmarks $(ONLY)

# Redis and Scrapyd on loopback, until Ctrl-C. Their files go to crawls/servers.
servers: $(INSTALLED)-dev
	mkdir -p crawls/servers
	cd crawls/servers && { redis-server --bind 127.0.0.1 --save '' & trap "kill $$!" EXIT; ../../$(BIN)/scrapyd; }

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

$(INSTALLED)-%: requirements-%.txt $(INSTALLED)
	$(BIN)/pip install --quiet -r $<
	touch $@
