package cli_test

import (
	"net/url"
	"syscall"
	"testing"
)

func TestServeAndMigrateTakeThePasswordFromAFile(t *testing.T) {
	c := operator(t, "password_file")
	address, err := url.Parse(dev.env["DATABASE_URL"])
	if err != nil {
		t.Fatal(err)
	}
	password, _ := address.User.Password()
	address.User = url.User(address.User.Username())
	c = c.with("DATABASE_URL=" + address.String())
	file := c.file("password", password+"\n")

	c.exits(1, "migrate").says("password authentication failed")
	c.exits(1, "migrate", "--database-password-file", file+".missing").says("read the database password", file+".missing")
	c.ok("migrate", "--database-password-file", file).prints("schema is at version")

	serve := c.with("BATCHYARD_DATABASE_PASSWORD_FILE="+file).start("serve", "--config", c.file("config.yaml", oneComponent))
	logged(serve, "serving")
	serve.signal(syscall.SIGTERM).exited(0)
}

func TestServeAndMigrateWarnOfABlankFlag(t *testing.T) {
	c := operator(t, "blank_flags")
	c.ok("migrate", "--database-url", "").says("--database-url is blank")
	serve := c.start("serve", "--config", c.file("config.yaml", oneComponent), "--database-url", "", "--namespace", "")
	logged(serve, "serving")
	serve.signal(syscall.SIGTERM).exited(0).says("--database-url is blank", "--namespace is blank")
}
