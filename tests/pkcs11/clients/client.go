// Fetches a page from localhost with a client certificate whose key is in a PKCS#11 token.
//
// Usage: client MODULE TOKEN PIN LABEL CA_FILE 1.2|1.3 PORT
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/ThalesIgnite/crypto11"
)

var versions = map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}

func main() {
	if len(os.Args) != 8 {
		log.Fatal("usage: client MODULE TOKEN PIN LABEL CA_FILE 1.2|1.3 PORT")
	}
	token, err := crypto11.Configure(&crypto11.Config{Path: os.Args[1], TokenLabel: os.Args[2], Pin: os.Args[3]})
	check(err)
	defer token.Close()
	identity, err := findIdentity(token, []byte(os.Args[4]))
	check(err)

	authority, err := os.ReadFile(os.Args[5])
	check(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	connection, err := tls.Dial("tcp", "localhost:"+os.Args[7], &tls.Config{
		Certificates: []tls.Certificate{*identity},
		RootCAs:      roots,
		MaxVersion:   versions[os.Args[6]],
	})
	check(err)
	defer connection.Close()
	_, err = io.WriteString(connection, "GET / HTTP/1.0\r\n\r\n")
	check(err)
	_, err = io.Copy(os.Stdout, connection)
	check(err)
}

func findIdentity(token *crypto11.Context, label []byte) (*tls.Certificate, error) {
	key, err := token.FindKeyPair(nil, label)
	if err != nil {
		return nil, err
	}
	certificate, err := token.FindCertificate(nil, label, nil)
	if err != nil {
		return nil, err
	}
	if key == nil || certificate == nil {
		return nil, fmt.Errorf("the token lacks the key or the certificate %q", label)
	}
	return &tls.Certificate{Certificate: [][]byte{certificate.Raw}, PrivateKey: key}, nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
