#!/bin/sh
# Retakes docs/images/sample.png. The figures in it are real, so run this on an idle machine.
set -eu
cd "$(dirname "$0")/.."
mkdir -p docs/images
exec mvn -B -q verify -Dmaven.javadoc.skip -Pbrowser -pl sample-app -am \
  -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false \
  -Dit.test='PageIT#race*' -Dfailsafe.failIfNoSpecifiedTests=false \
  -Dscreenshot="$PWD/docs/images/sample.png"
