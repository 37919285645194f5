# shellcheck shell=bash
# Bash completion. Commands and options are read from the program's help, so they cannot go out of date.
_graft() {
    local word=${COMP_WORDS[COMP_CWORD]} offers=
    if [[ $word == -* && $COMP_CWORD == 1 ]]; then
        offers='--help --version'
    elif [[ $word == -* && ! -e ${COMP_WORDS[1]} ]]; then
        offers=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed '/^Steps/,$d' | grep -oE -- '--[a-z][a-z-]*' | sort -u)
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --for ]]; then
        offers=$("$1" check --help | tr -d '\n' | grep -oE 'tflite,[^A-Z]*[0-9]' | tr -d ,)
    elif ((COMP_CWORD == 1)); then
        offers=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _graft graft
