#!/usr/bin/env bash
# Wraps DIST/Tuckaway.app in a disk image. Set SIGNING_IDENTITY to sign it with a Developer ID.
set -euo pipefail
dist=$1 version=$2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -R "$dist/Tuckaway.app" "$stage/"
cp "$dist/tuckaway/"{LICENSE,THIRD-PARTY-NOTICES}.txt "$stage/Tuckaway.app/Contents/Resources/"
sign=(codesign --force --sign "${SIGNING_IDENTITY:--}")
# --deep does not look in Resources, where torch and its kin are.
find "$stage/Tuckaway.app/Contents/Resources" -type f \( -name '*.so' -o -name '*.dylib' -o -path '*/torch/bin/*' \) \
    -exec "${sign[@]}" {} +
"${sign[@]}" --deep "$stage/Tuckaway.app"
ln -s /Applications "$stage/Applications"
hdiutil create -volname Tuckaway -srcfolder "$stage" -format ULMO -ov "$dist/Tuckaway-$version-$(uname -m).dmg"
