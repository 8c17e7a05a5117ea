-- Refuse a format that the paper and the brief are not laid out for. Other documents may use any.

local MADE = pandoc.List({ "html", "pdf", "typst", "ipynb", "docx" })

local function check(meta)
  local format = quarto.format.format_identifier()["base-format"]
  if meta["price-report"] and not MADE:includes(format) then
    local line = "Error: this document cannot be made as %s; use --to with one of %s\n"
    io.stderr:write(line:format(format, table.concat(MADE, ", ")))
    os.exit(1) -- `error` would add a stack trace
  end
end

return { Meta = check }
