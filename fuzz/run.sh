#!/bin/sh
# Makes the seeds and fuzzes the readers. Usage: fuzz/run.sh [SECONDS]
set -eu
cd "$(dirname "$0")"
seeds=$PWD/corpus/read
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
mkdir -p "$seeds"
find ../tests/samples -type f ! -name README.md -exec cp {} "$seeds" \;
printf '!$remote_addr [$time_local] "$request" $request_time\n%s\n' \
    '10.0.0.1 [18/Mar/2026:09:00:00 +0000] "GET /a HTTP/1.1" 0.012' >"$seeds/own-format.log"

link() {
    echo "<Relationships><Relationship Id=\"r1\" Target=\"$2\"
Type=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships/$1\"/></Relationships>"
}

(
    cd "$parts"
    printf '%s\n' time,route,status,duration_ms 2026-03-18T09:00:00Z,/a/1,200,12.5 \
        '18/03/2026 09:00:01,"/b,c",500,1m30s' >table.csv
    cp table.csv "$seeds"
    gzip -c table.csv >table.csv.gz
    cat table.csv.gz table.csv.gz >"$seeds/members.gz"
    zstd -qc --no-check table.csv >"$seeds/table.zst"
    tar -cf "$seeds/tables.tar" -b 1 table.csv table.csv.gz
    gzip -c "$seeds/tables.tar" >"$seeds/tables.tar.gz"
    zip -q "$seeds/tables.zip" table.csv table.csv.gz

    mkdir -p _rels xl/_rels xl/worksheets
    link officeDocument xl/workbook.xml >_rels/.rels
    link worksheet worksheets/sheet1.xml >xl/_rels/workbook.xml.rels
    echo '<workbook><sheets><sheet name="A" sheetId="1" r:id="r1"/></sheets></workbook>' >xl/workbook.xml
    echo '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs>
</styleSheet>' >xl/styles.xml
    echo '<sst><si><t>time</t></si><si><t>duration</t></si></sst>' >xl/sharedStrings.xml
    echo '<worksheet><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row>
<row r="2"><c r="A2" s="1"><v>46099.375</v></c><c r="B2" s="2"><v>0.000125</v></c></row>
<row r="3"><c r="A3" s="1"><v>46099.500</v></c><c r="B3"><v>12.5</v></c></row>
</sheetData></worksheet>' >xl/worksheets/sheet1.xml
    # Not compressed, so that a changed byte reaches the XML.
    zip -q0rDX "$seeds/workbook.xlsx" _rels xl
)

cargo fuzz run --sanitizer none read -- -max_total_time="${1:-300}" -max_len=8192 -timeout=20
