# Hand over to the user's own files, and put the course's commands first on PATH after the last.

if [[ -n $_COURSE_ZDOTDIR ]]; then ZDOTDIR=$_COURSE_ZDOTDIR; else unset ZDOTDIR; fi
unset _COURSE_ZDOTDIR
if [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then source "${ZDOTDIR:-$HOME}/.zshenv"; fi

_course_path() {
    export PATH="$_COURSE_PROGRAMS:$PATH"
    unset _COURSE_PROGRAMS
    precmd_functions=(${precmd_functions:#_course_path})
}
precmd_functions+=(_course_path)
