# SPDX-License-Identifier: GPL-2.0-or-later
# For tests of OpenTelemetry's profiles, in the protocol's JSON form.

# otlp_samples JSON_FILE: follows every index, and prints an object for each sample.
otlp_samples() {
	jq -c '.dictionary as $d |
		def item($table): $d[$table][. // 0] // error("\($table) has no item \(.)");
		def text: item("stringTable");
		def pair: {
			key: (.key // (.keyStrindex | text)),
			value: (.value | .stringValue // (.stringValueStrindex | text)),
		};
		def attributes: [.attributeIndices[]? | item("attributeTable") | pair] | from_entries;
		def frame: item("locationTable") | .lines[0] as $line |
			($line.functionIndex | item("functionTable")) as $function |
			(.mappingIndex | item("mappingTable")) as $mapping | {
				name: ($function.nameStrindex | text),
				file: ($function.filenameStrindex | text),
				line: ($line.line // 0 | tonumber),
				image: ($mapping.filenameStrindex | text),
				build_id: ($mapping | attributes["process.executable.build_id.gnu"]),
			};
		.resourceProfiles[]? |
		([.resource.attributes[] | pair] | from_entries) as $labels |
		.scopeProfiles[].profiles[] | . as $profile | .samples[] | {
			labels: ($labels + attributes),
			type: ($profile.sampleType | "\(.typeStrindex | text)/\(.unitStrindex | text)"),
			time: $profile.timeUnixNano,
			duration: $profile.durationNano,
			value: (.values | map(tonumber) | add),
			frames: [.stackIndex | item("stackTable").locationIndices | reverse[] | frame],
		}' "$1"
}

# otlp_folded JSON_FILE: the CPU time as sorted folded stacks, in milliseconds.
otlp_folded() {
	otlp_samples "$1" | jq -rs 'map(select(.type == "cpu/nanoseconds") |
		.stack = ([.labels["thread.name"], .frames[].name] | join(";"))) |
		group_by(.stack)[] | "\(.[0].stack) \(map(.value) | add / 1e6)"' | LC_ALL=C sort
}

# plain_folded [OPTION...]: our own folded stacks, in the same form.
plain_folded() {
	tickprof export --format folded "$@" | sed 's/_\[k\]//g' | LC_ALL=C sort
}
