package main

// These are the kinds of bucket that files.url can name. Google's own driver is left out, since it would add
// 20 MB to the program and 10 MiB to its memory, and Cloud Storage also speaks S3.
import (
	_ "gocloud.dev/blob/azureblob"
	_ "gocloud.dev/blob/s3blob"
)
