#!/usr/bin/env bash
# Runs Apache Kafka from its own jars. Needs Java 17 and Maven.
#
#   kafka.sh fetch                    download the jars, once
#   kafka.sh broker DIR PORT CPORT    run one KRaft node on 127.0.0.1:PORT, with its controller on CPORT
#   kafka.sh java CLASS [ARG...]      run one of Kafka's tools
#
# The broker keeps its data in DIR. Lines in DIR/extra.properties override its
# settings, and lines in DIR/scram.users are SCRAM accounts for --add-scram.
set -euo pipefail

pom=$(dirname "$0")/pom.xml
jars=${XDG_CACHE_HOME:-$HOME/.cache}/pin-identity/kafka-$(cksum <"$pom" | cut -d' ' -f1)
java=(java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$jars/*")

if [ ! -d "$jars" ]; then
  mvn --batch-mode --quiet --file "$pom" dependency:copy-dependencies -DoutputDirectory="$jars.$$" >&2
  mv "$jars.$$" "$jars"
fi

case ${1:-} in
fetch) ;;
java) exec "${java[@]}" "${@:2}" ;;
broker)
  dir=$2
  mkdir -p "$dir"
  touch "$dir/extra.properties" "$dir/scram.users"
  cat - "$dir/extra.properties" >"$dir/server.properties" <<EOF
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$4
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$3,CONTROLLER://127.0.0.1:$4
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
inter.broker.listener.name=PLAINTEXT
log.dirs=$dir/data
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
EOF
  if [ ! -f "$dir/data/meta.properties" ]; then
    format=(format --config "$dir/server.properties" --cluster-id cGluLWlkZW50aXR5LXRlcw)
    while read -r user; do format+=(--add-scram "$user"); done <"$dir/scram.users"
    "${java[@]}" kafka.tools.StorageTool "${format[@]}"
  fi
  exec "${java[@]}" kafka.Kafka "$dir/server.properties"
  ;;
*)
  sed -n '2,9s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac
