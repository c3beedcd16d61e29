// SPDX-License-Identifier: GPL-2.0-or-later
// otlp_to_json.mjs FILE: prints an OpenTelemetry request for profiles in the
// protocol's JSON form, and fails on any field that is not described here.
import { readFileSync } from "node:fs";

// For each message, by field number: the name, the type, and whether it repeats.
const MESSAGES = {
	Request: { 1: ["resourceProfiles", "ResourceProfiles", true], 2: ["dictionary", "Dictionary"] },
	ResourceProfiles: { 1: ["resource", "Resource"], 2: ["scopeProfiles", "ScopeProfiles", true] },
	Resource: { 1: ["attributes", "KeyValue", true] },
	KeyValue: { 1: ["key", "string"], 2: ["value", "AnyValue"] },
	AnyValue: { 1: ["stringValue", "string"] },
	ScopeProfiles: { 1: ["scope", "Scope"], 2: ["profiles", "Profile", true] },
	Scope: { 1: ["name", "string"], 2: ["version", "string"] },
	Profile: {
		1: ["sampleType", "ValueType"],
		2: ["samples", "Sample", true],
		3: ["timeUnixNano", "fixed64"],
		4: ["durationNano", "int64"],
		5: ["periodType", "ValueType"],
		6: ["period", "int64"],
	},
	ValueType: { 1: ["typeStrindex", "int32"], 2: ["unitStrindex", "int32"] },
	Sample: { 1: ["stackIndex", "int32"], 2: ["attributeIndices", "int32", true], 4: ["values", "int64", true] },
	Dictionary: {
		1: ["mappingTable", "Mapping", true],
		2: ["locationTable", "Location", true],
		3: ["functionTable", "Function", true],
		4: ["linkTable", "Link", true],
		5: ["stringTable", "string", true],
		6: ["attributeTable", "Attribute", true],
		7: ["stackTable", "Stack", true],
	},
	Mapping: { 4: ["filenameStrindex", "int32"], 5: ["attributeIndices", "int32", true] },
	Location: { 1: ["mappingIndex", "int32"], 3: ["lines", "Line", true] },
	Line: { 1: ["functionIndex", "int32"], 2: ["line", "int64"] },
	Function: { 1: ["nameStrindex", "int32"], 2: ["systemNameStrindex", "int32"], 3: ["filenameStrindex", "int32"] },
	Link: { 1: ["traceId", "bytes"], 2: ["spanId", "bytes"] },
	Attribute: { 1: ["keyStrindex", "int32"], 2: ["value", "AnyValue"] },
	Stack: { 1: ["locationIndices", "int32", true] },
};
const VARINT = 0;
const FIXED64 = 1;

class Reader {
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	get more() {
		return this.at < this.bytes.length;
	}

	take(size) {
		if (this.at + size > this.bytes.length) throw new Error("a field runs past its message");
		return this.bytes.subarray(this.at, (this.at += size));
	}

	varint() {
		let value = 0n;

		for (let shift = 0n; ; shift += 7n) {
			const [byte] = this.take(1);

			value |= BigInt(byte & 0x7f) << shift;
			if (byte < 0x80) return value;
		}
	}

	number(type) {
		return type === "int32" ? Number(this.varint()) : String(this.varint());
	}
}

function readValues(reader, wireType, type) {
	if (wireType === VARINT) return [reader.number(type)];
	if (wireType === FIXED64) return [String(reader.take(8).readBigUInt64LE())];
	const inner = new Reader(reader.take(Number(reader.varint())));
	const packed = [];

	if (type === "string") return [new TextDecoder("utf-8", { fatal: true }).decode(inner.bytes)];
	if (type === "bytes") return [inner.bytes.toString("hex")];
	if (type in MESSAGES) return [readMessage(inner, type)];
	while (inner.more) packed.push(inner.number(type));
	return packed;
}

function readMessage(reader, message) {
	const result = {};

	while (reader.more) {
		const tag = Number(reader.varint());
		const [name, type, repeats] = MESSAGES[message][tag >> 3];
		const values = readValues(reader, tag & 7, type);

		if (repeats) (result[name] ??= []).push(...values);
		else result[name] = values[0];
	}
	return result;
}

console.log(JSON.stringify(readMessage(new Reader(readFileSync(process.argv[2])), "Request")));
