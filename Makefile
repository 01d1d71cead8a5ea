# Every target installs what it needs: see scripts/toolchain.sh.
WITH := scripts/toolchain.sh
WASM := --no-default-features --target wasm32-unknown-unknown
# Nearly as small as a build for size, but with its short loops unrolled, which SIMD code needs.
LESS_CODE := $(addprefix -C llvm-args=,-inline-threshold=45 -inlinehint-threshold=150 -unroll-runtime=false)
NODE_MODULES := node_modules/.package-lock.json

.PHONY: run build cli wasm page test lint test-native test-wasm test-browser chromium
.PHONY: test-other-browsers test-engines test-install lint-workflows bench release-page release-cli checksums

run: page
	$(WITH) node scripts/serve.js

build: page cli

cli:
	$(WITH) cargo build --release --locked

wasm:
	$(WITH) cargo rustc --profile page --locked --lib --crate-type cdylib $(WASM) -- $(LESS_CODE)
	$(WITH) wasm-bindgen --target web --omit-default-module-path --remove-name-section \
		--out-dir www/pkg target/wasm32-unknown-unknown/page/undertone.wasm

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
	$(WITH) tsc --project scripts

test-native:
	$(WITH) cargo test --locked

# The runner would send headers that isolate the page, which no static host does.
test-wasm: chromium
	CHROMEDRIVER=$$(command -v chromedriver) WASM_BINDGEN_TEST_NO_ORIGIN_ISOLATION=1 WASM_BINDGEN_TEST_TIMEOUT=120 \
		$(WITH) cargo test --locked --test wasm $(WASM)

test-browser: build chromium
	$(WITH) playwright test --config tests/browser

chromium:
	scripts/system-packages.sh python3:python3 chromium:chromium chromedriver:chromium-driver

# The heavier checks, which `make test` leaves out.

test-other-browsers: build
	scripts/system-packages.sh firefox-esr:firefox-esr WebKitWebDriver:webkit2gtk-driver xvfb-run:xvfb xauth:xauth
	ALSO=geckodriver=0.37.1 $(WITH) xvfb-run --auto-servernum node --test tests/browser/other-browsers.js

test-engines: cli
	scripts/system-packages.sh java:default-jre-headless
	$(WITH) scripts/python.sh tests/engines/requirements.txt -m pytest -p no:cacheprovider tests/engines/summaries.py

test-install:
	tests/install.sh

lint-workflows:
	ALSO=actionlint=1.7.12 $(WITH) actionlint

bench: build chromium
	scripts/system-packages.sh goaccess:goaccess
	$(WITH) npm ci --prefix benches/duckdb
	$(WITH) scripts/python.sh benches/requirements.txt benches/run.py $(ONLY)

# The steps of the release workflow. The command line needs nothing but Rust.

release-page: page
	mkdir -p release
	cp dist/undertone.html dist/NOTICES.txt release

release-cli:
	cargo build --release --locked
	mkdir -p release
	tar -czf "release/undertone-$$(rustc --print host-tuple).tar.gz" LICENSE-APACHE LICENSE-MIT \
		-C target/release undertone$(if $(filter Windows_NT,$(OS)),.exe)

checksums:
	cd release && rm -f SHA256SUMS && sha256sum -- * > SHA256SUMS
