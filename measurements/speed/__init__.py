"""Every feature's time and memory, through each interface that offers it. docs/speed.md has the result."""
