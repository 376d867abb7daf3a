# Becomes the JVM of the reprise command. The script that reads this one sets $distribution.
# shellcheck shell=sh disable=SC2154,SC3013

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" > /dev/null; then
  echo "reprise: there is no $java; install Java 17 or later, or set JAVA_HOME to it" >&2
  exit 1
fi
case $distribution in
  *:*)
    echo "reprise: Java cannot load jars from a path with a colon: $distribution" >&2
    exit 1
    ;;
esac

if [ -n "${HADOOP_CONF_DIR:-}" ] && [ ! -d "$HADOOP_CONF_DIR" ]; then
  echo "reprise: HADOOP_CONF_DIR is no folder, so Hadoop's defaults apply" >&2
fi

# The jars of the class archive come first, as Java requires.
export CLASSPATH="$distribution/lib/reprise.jar:$distribution/hadoop/*:$distribution/lib/rocksdbjni.jar${HADOOP_CONF_DIR:+:$HADOOP_CONF_DIR}${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}"
archive=$distribution/archive/classes.jsa
[ "$archive" -nt "$distribution/lib/reprise.jar" ] || archive=

# Tasks run in workers, so this JVM is tuned to start quickly.
# shellcheck disable=SC2086  # several options in one variable
exec "$java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
  --add-opens=java.base/java.lang=ALL-UNNAMED -Dlog4j.configuration=reprise-cli-log4j.properties \
  ${archive:+"-XX:SharedArchiveFile=$archive" "-Dreprise.class.archive=$archive" '-Xlog:cds*=off'} \
  ${REPRISE_OPTS:-} dev.reprise.cli.Reprise "$@"
