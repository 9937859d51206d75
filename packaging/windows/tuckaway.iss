; Inno Setup. Installs for the current user, and leaves their data when uninstalled.
[Setup]
AppId=app.tuckaway.Tuckaway
AppName=Tuckaway
AppVersion={#Version}
DefaultDirName={autopf}\Tuckaway
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
LicenseFile=..\..\LICENSE
SetupIconFile=..\..\build\icon.ico
UninstallDisplayIcon={app}\tuckaway.exe
OutputDir=..\..\dist
OutputBaseFilename=Tuckaway-{#Version}-setup
SolidCompression=yes

[Files]
Source: "..\..\dist\tuckaway\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Tuckaway"; Filename: "{app}\tuckawayw.exe"

[Run]
Filename: "{app}\tuckawayw.exe"; Description: "Open Tuckaway"; Flags: nowait postinstall skipifsilent
