package servers

import (
	"path"
	"slices"
	"strings"
)

// NameOfCommand names a server after its program, or after what a launcher or
// an interpreter runs: "npx -y @scope/server-memory@1" is server-memory.
func NameOfCommand(command []string) string {
	uninformative := []string{
		"npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "bun", "deno", "node", "tsx", "uv", "uvx", "pipx", "python", "python3",
		"go", "java", "dotnet", "ruby", "env", "cmd", "run", "exec", "dlx", "tool", "index", "main", "dist", "build", "src", "bin", "",
	}
	for _, word := range command {
		if strings.HasPrefix(word, "-") || strings.ContainsAny(word, "=") || strings.EqualFold(word, "/c") {
			continue
		}
		for _, part := range slices.Backward(strings.Split(strings.ReplaceAll(word, `\`, "/"), "/")) {
			part, _, _ = strings.Cut(part, "@")
			part = strings.TrimSuffix(part, path.Ext(part))
			if !slices.Contains(uninformative, strings.ToLower(part)) && part != "." {
				return part
			}
		}
	}
	return "server"
}
