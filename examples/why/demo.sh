#!/bin/sh
# Makes a repository in which a commit slows a program down, and asks why.
# Works in a new folder of the current directory, and ends with the gate's status.
set -eu

git init --quiet why-demo
cp "$(dirname "$0")/table.c" why-demo
cd why-demo
commit() {
  git add table.c
  git -c user.name=demo -c user.email=demo@example.org commit --quiet --message "$1"
}
commit 'Export a table'
sed -i 's/end += strlen(end);/end = text + strlen(text);/' table.c
commit 'Simplify append_row'

perfstream-run --profile --revision HEAD~ --revision HEAD \
  --build 'cc -O2 -g -o export table.c' --command ./export |
  perfstream-check | perfstream-explain | perfstream-table
