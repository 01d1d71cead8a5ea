# Every target installs what it needs: see scripts/toolchain.sh.
WITH := scripts/toolchain.sh
WASM := --no-default-features --target wasm32-unknown-unknown
NODE_MODULES := node_modules/.package-lock.json

.PHONY: run build cli wasm page test lint test-native test-wasm test-browser chromium

run: page
	$(WITH) node scripts/serve.js

build: page cli

cli:
	$(WITH) cargo build --release --locked

wasm:
	$(WITH) cargo rustc --release --locked --lib --crate-type cdylib $(WASM)
	$(WITH) wasm-bindgen --target web --omit-default-module-path --remove-name-section \
		--out-dir www/pkg target/wasm32-unknown-unknown/release/undertone.wasm

page: wasm $(NODE_MODULES)
	$(WITH) vite build --logLevel warn
	$(WITH) node scripts/package.js

$(NODE_MODULES): package.json package-lock.json
	$(WITH) npm ci

test: lint test-native test-wasm test-browser

lint: wasm $(NODE_MODULES)
	$(WITH) cargo fmt --check
	$(WITH) cargo clippy --locked --all-targets -- --deny warnings
	$(WITH) cargo clippy --locked --lib --tests $(WASM) -- --deny warnings
	$(WITH) biome ci --error-on-warnings
	$(WITH) tsc

test-native:
	$(WITH) cargo test --locked

# The runner would send headers that isolate the page, which no static host does.
test-wasm: chromium
	CHROMEDRIVER=$$(command -v chromedriver) WASM_BINDGEN_TEST_NO_ORIGIN_ISOLATION=1 WASM_BINDGEN_TEST_TIMEOUT=120 \
		$(WITH) cargo test --locked --test wasm $(WASM)

test-browser: build chromium
	$(WITH) playwright test --config tests/browser

chromium:
	scripts/system-packages.sh chromium:chromium chromedriver:chromium-driver
