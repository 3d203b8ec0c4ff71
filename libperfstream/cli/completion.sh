# shellcheck shell=bash
# Bash completion for every perfstream program, taken from its own --help.

_perfstream() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local program=("${COMP_WORDS[0]}") words=
  if [[ ${program[0]##*/} == perfstream ]] && ((COMP_CWORD > 1)); then
    program+=("${COMP_WORDS[1]}")
  fi
  local help
  help=$("${program[@]}" --help 2>/dev/null | tr -d '\000')

  if [[ $current == -* ]]; then
    words=$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")
  elif [[ ${program[*]} == *perfstream ]]; then
    words=$(sed -n 's/^  \([a-z][a-z0-9-]*\)  .*/\1/p' <<<"$help")
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    # An option whose value is one of a few words, such as pass|warn|fail.
    words=$(sed -n "s/^  $previous \([a-z_]*|[a-z_|]*\) .*/\1/p" <<<"$help" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# bash-completion loads this file under the name of the program being completed.
complete -o default -F _perfstream "${BASH_SOURCE[0]##*/}"
