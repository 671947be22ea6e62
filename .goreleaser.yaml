# Builds the archives and their checksums into dist/. See docs/install.md.
version: 2
project_name: toolfault

before:
  hooks:
    - mkdir -p completions
    - sh -c "go run -trimpath ./cmd/toolfault completion bash > completions/toolfault.bash"
    - sh -c "go run -trimpath ./cmd/toolfault completion zsh > completions/_toolfault"
    - sh -c "go run -trimpath ./cmd/toolfault completion fish > completions/toolfault.fish"
    - sh -c "go run -trimpath ./cmd/toolfault completion powershell > completions/toolfault.ps1"

env:
  - CGO_ENABLED=0

builds:
  - main: ./cmd/toolfault
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=auto]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags: -s -w -X github.com/toolfault/toolfault/internal/version.stamped=v{{ .Version }}
    hooks:
      post: go run ./internal/licenses {{ .Os }} {{ .Arch }} dist/licenses/{{ .Os }}_{{ .Arch }}

archives:
  - name_template: "toolfault_v{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    # With fixed owners, modes and times, one commit gives the same bytes again.
    builds_info: { owner: root, group: root, mode: 0755 }
    files:
      - src: LICENSE
        info: &text { owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}" }
      - { src: README.md, info: *text }
      - { src: toolfault.schema.json, info: *text }
      - { src: docs/*.md, info: *text }
      - { src: docs/*.png, info: *text }
      - { src: completions/*, info: *text }
      - { src: "dist/licenses/{{ .Os }}_{{ .Arch }}", dst: licenses, info: *text }

checksum:
  name_template: "toolfault_v{{ .Version }}_checksums.txt"

# Nothing is published.
changelog:
  disable: true
release:
  disable: true
