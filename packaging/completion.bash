# shellcheck shell=bash
# Bash completion for laisee. The words come from `laisee --help`, so they are those of the installed version.

_laisee_options() { "$@" --help | sed -nE 's/^ {2,4}(-[a-z], ?)?(--[a-z-]+).*/\2/p'; }
_laisee_subcommands() { "$1" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z-]+).*/\1/p'; }

# Bash gives the program, the word being typed and the one before. With no reply, it offers file names.
_laisee() {
  local program=${1/#\~/$HOME} words='' word subcommands subcommand=''
  subcommands=$(_laisee_subcommands "$program")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $subcommand ]] && grep -qxF -- "$word" <<<"$subcommands"; then subcommand=$word; fi
  done

  if [[ $3 == --log-level ]]; then
    words='debug info warn error'
  elif [[ $2 == -* ]]; then
    words=$(_laisee_options "$program" && _laisee_options "$program" ${subcommand:+"$subcommand"})
  elif [[ -z $subcommand && ($3 != -* || $3 == --allow-*) && $3 != = ]]; then
    words=$subcommands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2" | sort -u)
}

complete -o default -F _laisee laisee
