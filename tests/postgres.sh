#!/usr/bin/env bash
# A throwaway PostgreSQL server on loopback, for the tests and the benchmark. Needs openssl too.
#
#   postgres.sh create DIR PORT   makes it in the empty folder DIR, and starts it
#   postgres.sh kill|start|stop DIR
#
# DIR/url is then the superuser's address without a database, and DIR/ca.pem signed the server's
# certificate, which is for localhost.
set -euo pipefail
action=$1
cd "$2"

# Debian keeps the server's programs off PATH.
for bin in /usr/lib/postgresql/*/bin; do PATH=$bin:$PATH; done
# The server will not run as root.
as_owner() { if [ "$(id -u)" -eq 0 ]; then setpriv --reuid nobody --regid nogroup --clear-groups "$@"; else "$@"; fi; }
start() { as_owner pg_ctl start --silent --wait --pgdata "$PWD/data" --log "$PWD/log" </dev/null >/dev/null; }
certify() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }

case $action in
  create)
    certify -subj /CN=authority -keyout ca.key -out ca.pem
    for name in localhost certified; do
      certify -subj /CN=$name -keyout $name.key -out $name.pem -CA ca.pem -CAkey ca.key \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:$name
    done
    echo "secret-$(openssl rand -hex 8)" >password
    echo "postgres://admin:$(cat password)@localhost:$3" >url
    [ "$(id -u)" -ne 0 ] || chown -R nobody .
    as_owner initdb --pgdata data --username admin --pwfile password --auth scram-sha-256 --encoding UTF8 \
      --no-locale --no-sync >/dev/null
    printf '%s\n' "hostssl all certified 127.0.0.1/32 cert" "host all all 127.0.0.1/32 scram-sha-256" >data/pg_hba.conf
    cat >>data/postgresql.conf <<EOF
listen_addresses = '127.0.0.1'
port = $3
unix_socket_directories = ''
ssl = on
ssl_cert_file = '../localhost.pem'
ssl_key_file = '../localhost.key'
ssl_ca_file = '../ca.pem'
EOF
    start
    ;;
  kill)
    # Stopped first, so that it starts no child that the kill would miss.
    postmaster=$(head -n 1 data/postmaster.pid)
    kill -STOP "$postmaster"
    pkill -KILL -P "$postmaster" || true
    kill -KILL "$postmaster"
    # Where nothing reaps it, the dead process would pass for a running server.
    rm data/postmaster.pid
    ;;
  start)
    # It refuses for as long as a killed child still has the old shared memory.
    for _ in $(seq 50); do
      start 2>/dev/null && exit
      sleep 0.2
    done
    start
    ;;
  stop) as_owner pg_ctl stop --silent --mode immediate --pgdata "$PWD/data" ;;
  *) exit 2 ;;
esac
