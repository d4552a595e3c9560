// The script that a shell loads. It is the library's, with additions for what that gets wrong about contexts: names
// with colons, such as those of EKS, and `--context=NAME` in bash.
import { script } from "@bomb.sh/tab";

const BASH = `
# Bash compares each candidate with the whole word, so the value of --flag=value gets the flag in front.
__stabilizer_candidates() {
    local line
    stabilizer "$@" | while IFS= read -r line; do
        if [[ $line != :* && $cur == -*=* ]]; then line=\${cur%%=*}=$line; fi
        printf '%s\\n' "$line"
    done
}

# Bash replaces only the end of the word, after the last = or :, and that end is $2.
__stabilizer_tab() {
    local cur
    _get_comp_words_by_ref -n "=:" cur
    __stabilizer_complete
    COMPREPLY=("\${COMPREPLY[@]#"\${cur%"$2"}"}")
}

# With -o default, the names of files are offered where the command has no candidates.
complete -o default -F __stabilizer_tab stabilizer`;

const ZSH = `
# In zsh, a colon starts a candidate's description unless it is escaped. The last line is not a candidate.
__stabilizer_candidates() {
    stabilizer "$@" | sed '$!s/:/\\\\:/g'
}`;

export function printScript(shell: string): void {
  // The library's script for bash sets read-only variables, so a shell must not run it twice.
  if (shell === "bash") console.log("if ! declare -F __stabilizer_complete >/dev/null; then");
  else console.log(`#compdef stabilizer${ZSH}`);
  script(shell, "stabilizer", "__stabilizer_candidates");
  if (shell === "bash") console.log(`fi\n${BASH}`);
}
