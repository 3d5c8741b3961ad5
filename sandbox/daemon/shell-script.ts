const EVERY_VARIABLE = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"]
  .map((c) => `"\${!${c}@}"`)
  .join(" ");

/** Variables that belong to one shell, or that bash does not let a script set. */
const PER_SHELL =
  "_|__stoa*|BASH*|COMP_*|DIRSTACK|EPOCH*|EUID|FUNCNAME|GROUPS|HISTCMD|LINENO|OPT[AIE]*|PIPESTATUS|PPID|PWD|RANDOM|SECONDS|SHELLOPTS|SHLVL|SRANDOM|STOA_COMMAND|UID";

/**
 * What each shell runs, on one line so that line numbers in errors are the command's own. It notes the variables it
 * was born with, waits on stdin for a mode, a folder and a command (each ended by NUL), loads the saved state from
 * the file `$1`, and runs the command. Last, it reports on descriptor 97 its folder and the bash source that
 * recreates what differs from birth. Options such as `set -e` are left out: kept, they would end later commands early.
 */
export const SHELL_SCRIPT = `
exec 97>&3 3>&-;
__stoa_state=$1; shift; __stoa_born=();
for __stoa_name in ${EVERY_VARIABLE}; do
  case $__stoa_name in ${PER_SHELL}) continue;; esac;
  __stoa_born+=("$__stoa_name"); printf -v "__stoa_was_$__stoa_name" %s "\${!__stoa_name}";
done;
__stoa_report() {
  builtin trap - EXIT; builtin set +aeuvx; builtin printf '%s\\0' "$PWD";
  for __stoa_name in ${EVERY_VARIABLE}; do
    case $__stoa_name in ${PER_SHELL}) continue;; esac;
    __stoa_was=__stoa_was_$__stoa_name;
    [[ \${!__stoa_was+x} && \${!__stoa_was} == "\${!__stoa_name}" ]] || builtin declare -p "$__stoa_name";
  done;
  for __stoa_name in "\${__stoa_born[@]}"; do [[ \${!__stoa_name+x} ]] || builtin echo "unset $__stoa_name"; done;
  builtin unset -f __stoa_report; builtin declare -f; builtin alias -p; builtin printf '\\0';
};
IFS= read -r -d '' __stoa_mode && IFS= read -r -d '' __stoa_folder && IFS= read -r -d '' __stoa_command || exit;
[[ $__stoa_mode == background ]] || exec </dev/null;
cd -- "$__stoa_folder" || exit;
shopt -s expand_aliases extglob; source "$__stoa_state" 2>/dev/null;
trap '{ __stoa_report; } >&97 2>/dev/null' EXIT;
eval -- "$__stoa_command";
{ __stoa_status=$?; __stoa_report; builtin exit $__stoa_status; } >&97 2>/dev/null
`.replaceAll(/\n\s*/g, " ");
