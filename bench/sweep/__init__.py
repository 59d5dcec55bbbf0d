"""askless alone: every verb, goal, method and interface, beside what the machine can do."""
