<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.tuckaway.Tuckaway</id>
  <name>Tuckaway</name>
  <summary>A private assistant that remembers you</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <developer_name>The Tuckaway authors</developer_name>
  <description>
    <p>
      Tuckaway chats with a language model that runs on your own computer. It keeps what you tell it in one
      encrypted file, shows you everything that it knows, and erases whatever you ask it to forget.
    </p>
  </description>
  <launchable type="desktop-id">tuckaway.desktop</launchable>
  <provides><binary>tuckaway</binary></provides>
  <content_rating type="oars-1.1"/>
  <releases><release version="0.1.0" date="2026-12-25"/></releases>
</component>
