// Round trips through the encoding packages, and their errors.
package main

import (
	"bytes"
	"encoding/asn1"
	"encoding/base64"
	"encoding/binary"
	"encoding/csv"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"reflect"
	"strings"
	"time"
)

type Level int

func (l Level) MarshalText() ([]byte, error) { return []byte(strings.Repeat("*", int(l))), nil }

func (l *Level) UnmarshalText(text []byte) error {
	*l = Level(len(text))
	return nil
}

type Place struct {
	City string `json:"city" xml:"city,attr"`
	Zip  *int   `json:"zip,omitempty" xml:"zip,omitempty"`
}

type Person struct {
	Name string `json:"name" xml:"name"`
	Place
	Age    uint8           `json:"age,string" xml:"details>age"`
	Level  Level           `json:"level" xml:"level"`
	Born   time.Time       `json:"born" xml:"born"`
	Tags   []string        `json:"tags" xml:"tags>tag"`
	Scores map[int]float64 `json:"scores" xml:"-"`
	Photo  []byte          `json:"photo" xml:"-"`
}

type Header struct {
	Magic [2]byte
	Size  uint32
	_     uint8
	Scale float32
}

func main() {
	zip := 8001
	ada := Person{"Ada <&> ü", Place{"Zürich", &zip}, 36, 3, time.Date(1815, 12, 10, 1, 2, 3, 4, time.UTC),
		[]string{"a", "b"}, map[int]float64{10: 1e21, 2: 0.1}, []byte{0, 255}}

	text, err := json.MarshalIndent(ada, "", " ")
	fmt.Println(string(text), err)
	var back Person
	fmt.Println(json.Unmarshal(text, &back), reflect.DeepEqual(ada, back))
	var loose any
	fmt.Println(json.Unmarshal([]byte(`{"a":[1,"\ud83d\ude00",null,{"b":true}]}`), &loose), loose)
	fmt.Println(json.Unmarshal([]byte(`{"tags":7}`), &back))
	fmt.Println(json.Unmarshal([]byte(`{"tags"}`), &back))
	fmt.Println(json.Marshal(make(chan int)))

	text, err = xml.MarshalIndent(ada, "", " ")
	fmt.Println(string(text), err)
	back = Person{Scores: ada.Scores, Photo: ada.Photo}
	fmt.Println(xml.Unmarshal(text, &back), reflect.DeepEqual(ada, back))
	fmt.Println(xml.Unmarshal([]byte("<a><b></a>"), &back))

	var buffer bytes.Buffer
	back = Person{}
	fmt.Println(gob.NewEncoder(&buffer).Encode(ada), gob.NewDecoder(&buffer).Decode(&back), reflect.DeepEqual(ada, back))

	var header Header
	binary.Write(&buffer, binary.BigEndian, Header{Magic: [2]byte{'G', 'O'}, Size: 1 << 20, Scale: 1.5})
	fmt.Print(hex.Dump(buffer.Bytes()))
	fmt.Println(binary.Read(&buffer, binary.BigEndian, &header), header, binary.AppendVarint(nil, -300))

	der, err := asn1.Marshal(struct {
		N int
		S string
	}{-129, "é"})
	fmt.Println(base64.StdEncoding.EncodeToString(der), err)

	rows, err := csv.NewReader(strings.NewReader("a,\"b,\"\"c\"\"\"\r\n\"x\ny\",z\n")).ReadAll()
	fmt.Printf("%q %v\n", rows, err)
	csv.NewWriter(os.Stdout).WriteAll(rows)
	fmt.Println(csv.NewReader(strings.NewReader("a,b\nc\n")).ReadAll())
}
