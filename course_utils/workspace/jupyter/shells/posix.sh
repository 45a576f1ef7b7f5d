# Read what bash or sh would have read, then put the course's commands first on PATH.

if [ -n "${_COURSE_ENV+set}" ]; then
    if [ -n "$_COURSE_ENV" ]; then ENV=$_COURSE_ENV; else unset ENV; fi
fi

if [ -n "$_COURSE_LOGIN" ]; then
    if [ -r /etc/profile ]; then . /etc/profile; fi
    if [ -z "${_COURSE_ENV+set}" ] && [ -r ~/.bash_profile ]; then . ~/.bash_profile
    elif [ -z "${_COURSE_ENV+set}" ] && [ -r ~/.bash_login ]; then . ~/.bash_login
    elif [ -r ~/.profile ]; then . ~/.profile
    fi
elif [ -z "${_COURSE_ENV+set}" ] && [ -r ~/.bashrc ]; then
    . ~/.bashrc
fi
if [ -n "${_COURSE_ENV+set}" ] && [ -r "${ENV-}" ]; then . "$ENV"; fi

export PATH="$_COURSE_PROGRAMS:$PATH"
unset _COURSE_PROGRAMS _COURSE_LOGIN _COURSE_ENV
