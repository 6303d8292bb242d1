# shellcheck shell=sh disable=SC2154,SC2034 # The launcher sets root and java, and exports CLASSPATH.
# The part of the launcher that only a checkout has. It builds the command if the sources have
# changed, and sets CLASSPATH.

# Applies a find action to every file that goes into the build.
sources() (
  cd "$root" || exit
  find . \( -name .git -o -name target -o -name state \) ! -path '*/src/*' -prune -o \
    -type f \( -name pom.xml -o -path '*/src/main/*' -o -path './.mvn/*' \) "$@" 2>/dev/null || true
)

# Each version of the sources is built in a copy of its own. So a build never rewrites the jars of
# a running process.
builds=$root/target/launcher
fingerprint=$(sources -exec cksum {} + | LC_ALL=C sort | cksum | tr ' ' -)
classpath=$builds/$fingerprint.classpath
lock=$builds/lock

is_built() (
  [ -r "$classpath" ] || exit 1
  jars=$(cat "$classpath")
  set -f
  IFS=:
  for jar in $jars; do
    [ -r "$jar" ] || exit 1
  done
)

# The lock is a link to its holder's process id. It only saves work: two builds cannot collide.
take_lock() {
  until ln -s $$ "$lock" 2>/dev/null; do
    if holder=$(readlink "$lock") && ! kill -0 "$holder" 2>/dev/null; then
      rm -f "$lock"
    else
      sleep 1
    fi
  done
}

build() {
  command -v mvn >/dev/null || fail "cannot find mvn. Install Maven, 3.8 or later, to build."
  command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac" >/dev/null ||
    fail "$java comes with no compiler. Install a full JDK, 17 or later, to build."
  { mkdir -p "$builds" 2>/dev/null && [ -w "$builds" ]; } ||
    fail "cannot write to $builds. Run it from a checkout that you own."
  echo 'highwater: building, once for these sources. The first build also downloads its libraries.' >&2

  take_lock
  copy=
  trap 'rm -rf "$lock" ${copy:+"$copy"}' EXIT
  trap 'exit 1' HUP INT TERM
  if ! is_built; then
    copy=$(mktemp -d "$builds/$fingerprint.XXXXXX")
    sources -print | (cd "$root" && tar -cf - -T -) | (cd "$copy" && tar -xf -)
    if ! (cd "$copy" && mvn -B -q -Dquick -Dno-mariadb -Dmaven.test.skip -pl cli -am package \
      dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=target/classpath) \
      >"$copy/build.log" 2>&1 </dev/null; then
      cat "$copy/build.log" >&2
      fail "the build failed. Maven's output is above."
    fi
    printf '%s:' "$copy"/cli/target/*.jar | cat - "$copy/cli/target/classpath" >"$copy/classpath"
    mv "$copy/classpath" "$classpath"
    find "$copy" -depth \( -type d -empty -o -type f ! -name '*.jar' \) -delete
  fi
  trap - EXIT HUP INT TERM
  rm -f "$lock"
}

is_built || build

CLASSPATH=$(cat "$classpath")
