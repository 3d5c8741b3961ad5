/** Groups of hosts that a project can allow with one switch. */
export const NETWORK_PRESETS = {
  npm: { label: "npm and Yarn", hosts: ["*.npmjs.org", "*.yarnpkg.com"] },
  python: { label: "Python", hosts: ["pypi.org", "*.pythonhosted.org"] },
  rust: { label: "Rust", hosts: ["crates.io", "*.crates.io", "static.rust-lang.org"] },
  go: { label: "Go", hosts: ["*.golang.org"] },
  java: { label: "Maven and Gradle", hosts: ["*.maven.apache.org", "*.maven.org", "*.gradle.org"] },
  ruby: { label: "Ruby", hosts: ["rubygems.org", "*.rubygems.org"] },
  github: { label: "GitHub", hosts: ["github.com", "codeload.github.com", "*.githubusercontent.com"] },
} as const;

export type PresetName = keyof typeof NETWORK_PRESETS;
