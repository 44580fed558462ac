# Completion for simmer in bash. Commands and options come from simmer's own --help.

_simmer() {
    local simmer=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} words='' i
    local command=${COMP_WORDS[1]}
    COMPREPLY=()
    # "simmer --wl ..." has no command.
    [[ $command != -* ]] || command=run
    for ((i = 2; i < COMP_CWORD; i++)); do
        [ "${COMP_WORDS[i]}" = -- ] || continue
        # What follows is a command to launch, then its own arguments.
        if ((i + 1 == COMP_CWORD)) && [[ $current != */* ]]; then
            mapfile -t COMPREPLY < <(compgen -c -- "$current")
        fi
        return
    done
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$simmer" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$simmer" "$command" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} =~ ^(-e|--event|--count)$ ]]; then
        words=$("$simmer" events 2>/dev/null | cut -d ' ' -f 1)
    else
        # An option whose value is one of a few words, as in "--kind native|jit".
        words=$("$simmer" "$command" --help 2>/dev/null |
            awk -v option="${COMP_WORDS[COMP_CWORD - 1]}" '$1 == option && $2 ~ /\|/ { print $2 }' |
            tr '|' '\n' | grep '^[a-z]')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _simmer simmer
