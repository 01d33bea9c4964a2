export const SCRIPTS = {
  bash: `# In ~/.bashrc: eval "$(flow completion bash)"
_flow() {
  local name
  COMPREPLY=()
  while read -r name _; do COMPREPLY+=("$name"); done < <(flow __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _flow flow`,

  zsh: `# In ~/.zshrc, after compinit: eval "$(flow completion zsh)"
_flow() {
  local -a lines=(\${(f)"$(flow __complete -- "\${(@)words[2,CURRENT]}")"})
  lines=("\${(@)\${(@)lines//:/\\\\:}/$'\\t'/:}")
  _describe flow lines || _files
}
compdef _flow flow`,

  fish: `# In ~/.config/fish/config.fish: flow completion fish | source
function __flow_complete
  set -l typed (commandline -ct)
  set -l words (commandline -opc)
  set -e words[1]
  flow __complete -- $words "$typed" | string match -r '.+'; or __fish_complete_path "$typed"
end
complete -c flow -f -a '(__flow_complete)'`,
};
