from evenhand import telemetry

telemetry.switch_off()
