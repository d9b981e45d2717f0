package rows

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
)

const (
	zipSignature = "PK\x03\x04"
	// compoundSignature starts the container of old Office files, and of new ones that are encrypted.
	compoundSignature = "\xd0\xcf\x11\xe0"
	// encryptedPart starts the name of an encrypted workbook's content, in UTF-16.
	encryptedPart = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e"
)

func isWorkbook(data []byte) bool {
	return bytes.HasPrefix(data, []byte(zipSignature)) || bytes.HasPrefix(data, []byte(compoundSignature))
}

// checkArchive names the formats that look like .xlsx from outside and are not, and bounds the size. It reads only
// the archive's list of parts, and unzips none. excelize's own size check overflows on a part that claims 2^63 bytes.
func checkArchive(data []byte) error {
	if bytes.HasPrefix(data, []byte(compoundSignature)) {
		if bytes.Contains(data, []byte(encryptedPart)) {
			return errors.New("the workbook is encrypted: save a copy with no password")
		}
		return errors.New("this is an old Excel workbook (.xls) or another Office file: " +
			"save it as .xlsx, or save the sheet as CSV")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	// archive/zip refuses to read more of a part than it declares here.
	room := uint64(maxWorkbookBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return fmt.Errorf("the workbook is larger than %d MiB once unzipped: save the sheet as CSV", maxWorkbookBytes>>20)
		}
		room -= part.UncompressedSize64
	}
	switch {
	case hasPart(archive, "mimetype"):
		return errors.New("this is an OpenDocument file (.ods): save it as .xlsx, or save the sheet as CSV")
	case hasPart(archive, "xl/workbook.bin"):
		return errors.New("this is a binary Excel workbook (.xlsb): save it as .xlsx, or save the sheet as CSV")
	case !hasPart(archive, "xl"):
		return errors.New("this is a zip archive but no .xlsx workbook: unpack it, or export the sheet as .xlsx or CSV")
	}
	return nil
}

func hasPart(archive *zip.Reader, name string) bool {
	_, err := fs.Stat(archive, name)
	return err == nil
}
