package cli

import (
	"os"
	"os/exec"
	"runtime"
)

// opener returns the command that shows a URL on this machine's desktop, or nil if
// there is no desktop.
func opener() []string {
	var command []string
	switch {
	case os.Getenv("BROWSER") != "":
		command = []string{os.Getenv("BROWSER")}
	case os.Getenv("SSH_CONNECTION") != "":
		return nil
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		command = []string{"xdg-open"}
	default:
		return nil
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil
	}
	return command
}

// browse opens a URL if it can. The user has been told the URL, so a failure needs no word.
func browse(url string) {
	if command := opener(); command != nil {
		go exec.Command(command[0], append(command[1:], url)...).Run() //nolint:errcheck // see above
	}
}
