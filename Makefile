.DEFAULT_GOAL := help
.PHONY: help build run demo service dist test test-install lint lint-macos bench kills torture simulate fuzz

HOMETABS = $${CARGO_TARGET_DIR:-target}/release/hometabs
FUZZ_ROUNDS ?= 500000
# Not empty if the benchmark is to run one of these parts.
runs = $(if $(PARTS),$(filter $(1),$(PARTS)),all)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

build: ## Build for release, link hometabs into ~/.local/bin, and install the Claude CLI if there is none
	@scripts/install-build-tools
	cargo build --release --locked
	@scripts/link-command "$(HOMETABS)"
	@"$(HOMETABS)" install-claude

run: build ## Build, set up if need be, then start the gateway
	@exec "$(HOMETABS)" run

demo: ## Play a bill payment with a scripted model; needs no account
	@scripts/install-build-tools
	@scripts/install-test-claude
	cargo build --locked --workspace --bins --example demo
	@exec "$${CARGO_TARGET_DIR:-target}/debug/examples/demo"

service: build ## Build, then run the gateway in the background from each login on
	@"$(HOMETABS)" service install

dist: ## Build the release archive for this platform
	@scripts/dist

test-install: ## Install in each of the three ways, and run an errand with each
	@scripts/test-install

test: ## Install what the tests need, then run them all
	@scripts/install-test-tools
	@scripts/test

lint: ## Check formatting, lints, types and dependencies
	@scripts/install-lint-tools
	@scripts/lint-rust
	@scripts/lint-scripts
	@scripts/lint-dependencies

lint-macos: ## Run clippy on the macOS code, also from Linux
	@scripts/lint-macos

bench: ## Measure everything beside its peers, or some of it: PARTS="chat media"
	@scripts/install-test-tools
	@$(if $(call runs,chat scale),scripts/install-baseline)
	@$(if $(call runs,browser),scripts/install-browser-peers)
	@$(if $(call runs,media),scripts/install-media-peers)
	cargo bench --locked --bench all -- $(PARTS)

kills: ## Kill a process 200 times while a request waits for approval
	@scripts/install-test-tools
	GATE_KILLS=200 cargo test --release --test gate kills -- --nocapture

torture: ## Kill processes at random 1,000 times, then soak with 10,000 messages
	@scripts/install-test-tools
	TORTURE_ROUNDS=1000 SOAK_MESSAGES=10000 cargo test --release --workspace --test torture -- --nocapture --test-threads=1

simulate: ## Check 100,000 random histories of the pure core
	SIMULATION_HISTORIES=100000 cargo test --release --workspace --lib simulation -- --nocapture

fuzz: ## Feed the parsers random input
	FUZZ_ROUNDS=$(FUZZ_ROUNDS) cargo test --release --workspace --lib --test wire fuzz
