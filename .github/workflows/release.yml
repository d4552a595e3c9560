# Publishes the npm package and the image for a tag such as v0.2.0. docs/development.md says what to set up first.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

env:
  IMAGE: ${{ vars.IMAGE }}

jobs:
  version:
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.check.outputs.version }}
      registry: ${{ steps.check.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - name: Check the tag and the settings
        id: check
        run: |
          version=$(node -p 'require("./package.json").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but package.json has version $version"
            exit 1
          fi
          if [[ $IMAGE != */* ]]; then
            echo "::error::set the repository variable IMAGE to REGISTRY/PATH, with no tag"
            exit 1
          fi
          printf 'version=%s\nregistry=%s\n' "$version" "${IMAGE%%/*}" >>"$GITHUB_OUTPUT"

  test:
    needs: version
    uses: ./.github/workflows/ci.yml

  image:
    needs: [version, test]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      # The image takes its Node from the build stage, so that stage runs on each architecture.
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ needs.version.outputs.registry }}
          username: ${{ vars.REGISTRY_USER || github.actor }}
          password: ${{ secrets.REGISTRY_PASSWORD || github.token }}
      - uses: docker/build-push-action@v6
        id: build
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          tags: ${{ env.IMAGE }}:${{ needs.version.outputs.version }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ needs.version.outputs.version }}
          provenance: mode=max
          push: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ env.IMAGE }}
          subject-digest: ${{ steps.build.outputs.digest }}
          push-to-registry: true

  # Last, since a version on npm can never be published again.
  package:
    needs: image
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 24, package-manager-cache: false }
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          npm ci --ignore-scripts --include=dev
          # npm accepts provenance only from the repository that the package names.
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          # Without a token, npm signs in as the package's trusted publisher.
          if [[ -n $NPM_TOKEN ]]; then
            registry=$(npm config get registry)
            npm config set "${registry#*:}:_authToken=$NPM_TOKEN"
          fi
          npm publish --provenance --access public
