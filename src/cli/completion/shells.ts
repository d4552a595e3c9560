/** The library knows more, but only these are tested. */
export const SHELLS = ["bash", "zsh"];
