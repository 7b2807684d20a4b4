# Claude Code's status file does not show a scheduled wake-up or a subagent in the background. This hook does.
input=$(cat)
[ -n "$TMUX_PANE" ] || exit 0

# A nested one-shot Claude inherits this plugin, and must not speak for the one in front.
agent=${CLAUDE_PID:-$PPID}
if [ -r "/proc/$agent/stat" ]; then
  groups=$(sed 's/.*) //' "/proc/$agent/stat" | cut -d ' ' -f 3,6)
else
  groups=$(ps -o pgid= -o tpgid= -p "$agent")
fi
set -- $groups
[ "$1" = "$2" ] || exit 0

pending=
case $input in *'"session_crons":[{'*) pending=wake-up ;; esac
case $input in *'"background_tasks":[{'*)
  printf %s "${input##*'"background_tasks":['}" | grep -o '"type":"[a-z_]*"' | grep -qv '"shell"' && pending=subagent ;;
esac

tmux set-option -p -t "$TMUX_PANE" @moorage-mail "$agent:::$pending:$(date +%s)" \; \
  set-buffer -b moorage-bell . \; save-buffer -b moorage-bell "${TMUX%,*,*}.bell" \; delete-buffer -b moorage-bell \
  >/dev/null 2>&1
exit 0
